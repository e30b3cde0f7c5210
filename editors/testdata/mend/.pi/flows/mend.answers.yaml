plan:
  question: Which fix?
  options: [{ label: Start at 0 }, { label: Use reduce }]
approach: { answered: false }
fix/code: Done.
fix/tests: { passed: false, report: 1 failed }
more: { yes: false }
