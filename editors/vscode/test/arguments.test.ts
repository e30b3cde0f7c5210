import assert from "node:assert/strict";
import { test } from "node:test";
import { planArguments, resumeArguments, runArguments, tryArguments } from "../src/arguments.ts";

const setting = "--model a/b --copy --max-cost 2 --base=main --no-sandbox --fallback=c/d --trust-project --ask terminal --include-changes";
const flags = setting.split(" ");

const cases: [string[], string][] = [
  [runArguments(flags, "f.md"), `run ${setting} --ask=pause --format=json -- f.md -`],
  [runArguments(["--ask", "nobody"], "f.md"), "run --ask nobody --ask=nobody --format=json -- f.md -"],
  [
    resumeArguments(flags, "/run", "--copy"),
    "resume /run --max-cost 2 --no-sandbox --fallback=c/d --include-changes --ask=pause --reply=--copy --format=json",
  ],
  [resumeArguments(["--ask=nobody"], "/run"), "resume /run --ask=nobody --format=json"],
  [resumeArguments([], "/run", ""), "resume /run --ask=pause --reply= --format=json"],
  [planArguments(flags, "/run"), "rerun /run --max-cost 2 --no-sandbox --fallback=c/d --trust-project --ask=pause --plan"],
  [
    tryArguments(flags, "/run", { path: "plan", writes: false }),
    "rerun /run --max-cost 2 --no-sandbox --trust-project --ask=pause --only=plan --format=json",
  ],
  [
    tryArguments(flags, "/run", { path: "code", writes: true }),
    "rerun /run --max-cost 2 --trust-project --ask=pause --only=code --format=json",
  ],
];

await test("each command gets the flags that it needs, and none that it refuses", () => {
  for (const [got, want] of cases) {
    assert.equal(got.join(" "), want);
  }
});
