import { test } from "node:test";
import { fileSteps } from "./files.ts";
import { sitting } from "./sitting.ts";

await test("files that come and go, and prose", (t) => sitting(t, { trusted: true, prepare: [] }, fileSteps));
