cmake_minimum_required(VERSION 3.25)
project(certified LANGUAGES NONE)
include(../../../../cmake/certification.cmake)
enable_testing()

add_executable(driver IMPORTED)
set_target_properties(driver PROPERTIES IMPORTED_LOCATION /board/driver
                      CROSSCOMPILING_EMULATOR "qemu;-L;/a b")
pipecheck_add_certification(NAME odd OPTIONS --filter "a;b" KNOWN_FAILURES "$<1:/known;1>"
                            CLAIMS core timeline COMMAND driver "" "x;y" "[" "\\" [[${z} "]])
pipecheck_add_certification(NAME plain SIDE host COMMAND /bin/host)
