# A job for a project that has pipecheck as the submodule third_party/pipecheck.
certify:
  image: buildpack-deps:bookworm
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - make my-driver
    - third_party/pipecheck/ci/certify --strict --junit pipecheck.xml --html pipecheck.html -- ./my-driver
  artifacts:
    when: always
    paths: [pipecheck.html]
    reports:
      junit: pipecheck.xml
