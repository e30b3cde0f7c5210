import * as vscode from "vscode";
import { asRange, type FlowCoverage, type Goal } from "./testing-protocol.ts";

const details = new WeakMap<vscode.FileCoverage, vscode.StatementCoverage[]>();

export function loadDetailedCoverage(_run: vscode.TestRun, file: vscode.FileCoverage): Promise<vscode.FileCoverageDetail[]> {
  return Promise.resolve(details.get(file) ?? []);
}

/**
 * What the files of one run reach. A flow whose own tests ran counts only those,
 * as `combo test` does. Any other has what the tests of its callers reach.
 */
export class RunCoverage {
  readonly #tested = new Map<string, Goal[]>();
  readonly #called = new Map<string, Goal[]>();

  /** Takes the coverage of one test file: that of its flow, and then of its callees. */
  add(flows: FlowCoverage[]): void {
    flows.forEach(({ uri, nodes }, i) => {
      const known = i === 0 ? this.#tested : this.#called;
      known.set(uri, either(nodes, known.get(uri)));
    });
  }

  report(run: vscode.TestRun): void {
    for (const [uri, nodes] of new Map([...this.#called, ...this.#tested])) {
      const statements = nodes.map(asStatement);
      const file = vscode.FileCoverage.fromDetails(vscode.Uri.parse(uri), statements);
      details.set(file, statements);
      run.addCoverage(file);
    }
  }
}

function either(goals: Goal[], earlier: Goal[] = []): Goal[] {
  return goals.map((goal, i) => ({
    ...goal,
    reached: goal.reached || earlier[i]?.reached === true,
    branches: either(goal.branches ?? [], earlier[i]?.branches),
  }));
}

function asStatement({ reached, range, branches = [] }: Goal): vscode.StatementCoverage {
  const taken = branches.map((branch) => new vscode.BranchCoverage(branch.reached, asRange(branch.range), branch.label));
  return new vscode.StatementCoverage(reached, asRange(range), taken);
}
