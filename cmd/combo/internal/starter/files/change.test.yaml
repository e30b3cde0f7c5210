# `combo test` runs change.md on these answers, with no model and no cost.
# A key is a node's path. A list gives one answer for each visit.
tests:
  - name: a failed test goes back to the coder
    input: Add a cache
    answers:
      fix/tests:
        - { passed: false, report: TestCache failed }
        - { passed: true, report: "" }
    fill: true # make up the answers left out
    expect:
      ok: true
      visits: { fix/code: 2 }
      prompts: { "fix#2/code": TestCache failed }

  - name: three failed tries end the run
    input: Add a cache
    answers:
      fix/tests: { passed: false, report: TestCache failed }
    fill: true
    expect:
      error: { kind: unconverged, path: fix }

# A rule is proved for all the answers that the nodes could give.
rules:
  - name: nothing is reported on red tests
    at: report
    holds: fix.output.last.tests.output.passed
