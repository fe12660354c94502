# One suite over four runners. Replace OWNER with the account that holds your copy of tlbench.
name: sharded suite
on: push
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/tlbench@main
        with:
          run: --suite all --no-time --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: tlbench-results/run.json
          overwrite: true

  # Make this the required check: it fails if any shard failed or never delivered.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: OWNER/tlbench@main
        with:
          merge: shards/*/run.json
