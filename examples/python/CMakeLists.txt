pipecheck_add_certification(NAME Certification.PythonAdapter OPTIONS --strict --adapter --require *
                            COMMAND ${PIPECHECK_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/primes.py
                                    --adapter)
pipecheck_add_certification(NAME Certification.PythonHost SIDE host
                            OPTIONS --strict --adapter --require *
                            COMMAND ${PIPECHECK_PYTHON} -B
                                    ${CMAKE_CURRENT_SOURCE_DIR}/host/collect.py --adapter)
set_tests_properties(Certification.PythonHost PROPERTIES PROCESSORS 6 COST 20)
set_property(TEST Certification.PythonAdapter Certification.PythonHost APPEND PROPERTY LABELS long)
