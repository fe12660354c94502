# For .gitlab-ci.yml. Set the CI/CD variable TLBENCH_REPOSITORY to the URL of your copy of tlbench.
variables:
  CHECK: kernels/*.cu kernels/*.hip kernels/*.cl
  # Naming the backend makes a missing GPU a failure.
  RUN: kernels/*.cu --suite kernels/cases.yaml --backend cuda

.tlbench:
  image: debian:12
  before_script:
    - apt-get update -qq && apt-get install -y -qq git
    - git clone --quiet --depth 1 "$TLBENCH_REPOSITORY" /tmp/tlbench
    - /tmp/tlbench/scripts/install-packages use
    - make -s -j"$(nproc)" -C /tmp/tlbench install
    - tlbench-install-nvrtc

# No GPU and no toolkit: CUDA and HIP run on the simulator, and OpenCL on PoCL too.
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
  variables:
    GIT_DEPTH: 0
  script:
    # A branch is held against where it left the default branch, and that one against its last push.
    - git fetch --quiet origin "$CI_DEFAULT_BRANCH"
    - base=$(git merge-base HEAD FETCH_HEAD)
    - if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then base=$CI_COMMIT_BEFORE_SHA; fi
    - tlbench run $RUN --against "$base" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --db "shard-$CI_NODE_INDEX.db"
  artifacts:
    when: always
    paths: [shard-*.db]

# One report of both shards. It fails if either did, or never delivered.
regressions:
  extends: .tlbench
  needs: [times]
  when: always
  script:
    - tlbench merge shard-*.db --db all.db
  after_script:
    - tlbench report all.db --format json --output run.json
    - tlbench report all.db --format html --output run.html
  artifacts:
    when: always
    paths: [run.json, run.html]
