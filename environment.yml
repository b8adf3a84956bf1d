# What the pipecheck command needs to build, apart from Mustache. docs/installing.md has the commands.
name: pipecheck
channels:
  - conda-forge
dependencies:
  - gcc
  - gxx
  - cmake >=3.25
  - ninja
  - cli11
  - cmark-gfm
  - fmt
  - libmd
  - nlohmann_json
  - pugixml
  - simdjson
  - tsl_robin_map
  - utfcpp
  - yaml-cpp
  # For pipecheck::gtest, and for pipecheck's own tests.
  - gtest
  - gmock
  - rapidcheck
  - python
