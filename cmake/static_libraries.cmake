# Debian's pugixml::pugixml stands for the shared library, which a static program can't link.
find_package(pugixml REQUIRED)
set_target_properties(pugixml::pugixml PROPERTIES INTERFACE_LINK_LIBRARIES pugixml::static)
