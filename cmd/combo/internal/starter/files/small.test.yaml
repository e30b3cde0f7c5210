tests:
  - name: the scout's answer is the output
    input: Where is the cache filled?
    answers:
      look: { answer: In the loader, files: [loader.go] }
    expect:
      output: { answer: In the loader }
