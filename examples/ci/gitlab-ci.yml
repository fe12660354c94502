# For .gitlab-ci.yml. Set the CI/CD variable TLBENCH_REPOSITORY to the URL of your copy of tlbench.
variables:
  CHECK: kernels/*.cl
  # Naming the backend makes a missing GPU a failure. Make the baseline with the same arguments.
  RUN: kernels/*.cu --suite kernels/cases.yaml --kernel none --backend cuda --repeat 3

.tlbench:
  image: debian:12
  before_script:
    - apt-get update -qq && apt-get install -y -qq git
    - git clone --quiet --depth 1 "$TLBENCH_REPOSITORY" /tmp/tlbench
    - /tmp/tlbench/scripts/install-packages use
    - make -s -j"$(nproc)" -C /tmp/tlbench install

# No GPU: OpenCL runs on PoCL, and shaders on Mesa's software drivers.
tolerances:
  extends: .tlbench
  script:
    - tlbench check $CHECK
  after_script:
    - tlbench report --format junit --output check.xml
  artifacts:
    when: always
    reports:
      junit: check.xml

# The cases are split over two GPU runners.
times:
  extends: .tlbench
  image: nvidia/cuda:12.6.3-devel-ubuntu24.04
  tags: [gpu]
  parallel: 2
  script:
    - tlbench run $RUN --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --db "shard-$CI_NODE_INDEX.db"
  artifacts:
    when: always
    paths: [shard-*.db]

regressions:
  extends: .tlbench
  needs: [times]
  when: always
  script:
    - tlbench merge shard-*.db --db all.db
    - tlbench compare kernels/baseline.json all.db --threshold 5%
  after_script:
    - tlbench report all.db --format json --output run.json
    - tlbench report all.db --format html --output run.html
  artifacts:
    when: always
    paths: [run.json, run.html]
