import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { screenshot } from "./actions.ts";
import { startWorkbench, type Options, type Workbench } from "./workbench.ts";

export type Step = (bench: Workbench) => Promise<void> | void;

/** One person's sitting: each step starts where the one before it ended. */
export async function sitting(t: TestContext, options: Options, steps: Step[]): Promise<void> {
  const bench = await startWorkbench(options);
  t.after(() => bench.close());
  for (const step of steps) {
    const began = performance.now();
    try {
      await step(bench);
      assert.deepEqual(await bench.page.locator(".notification-list-item:has(.codicon-error)").allInnerTexts(), []);
      t.diagnostic(`ok ${step.name} (${Math.round(performance.now() - began)} ms)`);
    } catch (cause) {
      await screenshot(bench.page, `failed-${step.name}`);
      throw new Error(`${step.name} failed: see screenshots/`, { cause });
    }
  }
}
