// The answers of the commands that combo-ls has for the Testing view.
import * as vscode from "vscode";
import type { Location, Range } from "vscode-languageclient";

/** The result of `combo.listTests`. */
export interface TestList {
  tests: { id: string; name: string; range: Range; rule?: boolean }[];
  /** Why no test is listed, when the file does not parse. */
  unparsed?: string;
}

/** `combo.runTests` gives one for each file, in order. */
export interface FileRun {
  /** Absent when the file could not be read. */
  list?: TestList;
  /** The faults that kept every test from running. */
  obstacles?: Message[];
  verdicts?: Verdict[];
  /** The tested flow's, then those of its callees. */
  coverage?: FlowCoverage[];
  /** The file names of the flows and agents that the verdicts depend on. */
  reads?: string[];
  text: string;
}

export interface Verdict {
  id: string;
  /** Absent when the test passed. */
  misses?: Message[];
  /** Whether `combo.breach` has a run that breaks this rule. */
  breached?: boolean;
}

export interface Message {
  message: string;
  location?: Location;
  detail?: string;
  sides?: { expected: string; actual: string };
}

export interface FlowCoverage {
  uri: string;
  nodes: Goal[];
}

/** A node, or one of its branches: a case or a loop exit. */
export interface Goal {
  range: Range;
  reached: boolean;
  label?: string;
  branches?: Goal[];
}

export function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
