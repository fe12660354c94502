# For .github/workflows/. Replace OWNER with the account that holds your copy of tlbench.
name: kernels
on: [push, pull_request]
permissions:
  contents: read
jobs:
  # No GPU and no toolkit: CUDA and HIP run on the simulator, and OpenCL on PoCL too.
  tolerances:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/tlbench@main
        with:
          check: kernels/*.cu kernels/*.hip kernels/*.cl

  # Naming the backend makes a missing GPU a failure.
  regressions:
    if: github.event_name == 'push' # kernels are code: keep strangers' off your machine
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/tlbench@main
        with:
          run: kernels/*.cu --suite kernels/cases.yaml --backend cuda
          # A branch is held against main, and main against what it was before the push.
          against: ${{ github.ref_name == 'main' && github.event.before || 'origin/main' }}
          threshold: 5%
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tlbench-results
          path: tlbench-results
