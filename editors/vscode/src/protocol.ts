// What combo-ls adds to LSP, and what the extension and its page tell each other.
import type { Location } from "vscode-languageclient";

/** The one argument of every server command. */
export interface Target {
  /** A flow, or its tests or answers. */
  uri: string;
  /** The name of one test. */
  test?: string;
  input?: string;
  /** False keeps the server from opening the result as a document. */
  show?: boolean;
  /** Lets the hints and the preview show the last real run again. */
  dropDryRun?: boolean;
  /** A node's path, such as "act/fix/code". */
  node?: string;
  /** In place of `node`, a line (from 0) in its YAML or its section. */
  line?: number;
  /** A visit's path, such as "act/fix#2/code". */
  visit?: string;
  part?: Part;
}

export type Part = "prompt" | "transcript" | "answer";

/** "bad" ended with bad news that the flow went on from, such as a check that did not pass. */
export type State = "running" | "ok" | "bad" | "failed" | "stopped" | "paused" | "unreached";

/** The sign that the terminal gives each state. */
export const signs: Record<State, string> = { running: "●", ok: "✓", bad: "!", failed: "✗", stopped: "■", paused: "‖", unreached: "–" };

/** The result of `combo.preview`. */
export interface Preview {
  /** The flow, even when a test file was asked about. */
  uri: string;
  /** The project in which it is run. */
  root: string;
  name: string;
  faults: number;
  /** Empty only when no node can be read. It holds no colours, so a run does not change it. */
  mermaid: string;
  nodes?: PreviewNode[];
  /** The messages of the faults that are on no node. */
  otherFaults?: string[];
  /** The ids of the edges that the run took. None means that nothing is known. */
  takenEdges?: string[];
  /** The newest of the last dry run, test and real run. */
  run?: PreviewRun;
}

export interface PreviewNode {
  /** The id of a shape or a subgraph in the diagram. */
  id: string;
  path: string;
  location: Location;
  faults?: string[];
  /** The worst of its visits, or "running". */
  state?: State;
  summary?: string;
}

export interface PreviewRun {
  title: string;
  state: State;
  /** Its time, turns and cost, if it has any. */
  summary: string;
  /** What the terminal shows. */
  text: string;
  real?: RealRun;
}

export interface RealRun {
  /** The run directory's absolute path, which names the run to `combo`. */
  dir: string;
  /** The project's root, where `combo` starts. */
  root: string;
  /** The URI of the flow that was launched, which may be a caller of the one asked about. A shipped flow has none. */
  flow?: string;
  live: boolean;
  resumable: boolean;
  /** Why it failed or paused. */
  why?: string;
  question?: Question;
}

export interface Question {
  visit: string;
  form: "card" | "yes or no" | "free text";
  header?: string;
  text: string;
  reads?: { address: string; text: string }[];
  options?: { label: string; description?: string }[];
  /** A card takes typed text as well as its labels. */
  custom?: boolean;
  /** The label that declines a card. */
  enough?: string;
}

/** The result of `combo.lastRun`. */
export interface LastRun extends RealRun {
  flow: string;
  /** The node that the target named, whose visits these are, oldest first. */
  node?: string;
  visits: Visit[];
  /** The files that a resume would run as they were, each with a digest of what it is now. */
  edits?: Record<string, string>;
}

export interface Visit {
  path: string;
  state: State;
  summary: string;
  parts: Part[];
  /** It may have changed files, which `combo diff` prints. */
  writes: boolean;
  /** `combo rerun --only` takes it. */
  triable: boolean;
}

/** The one argument of the extension's commands. */
export interface Request extends Target {
  /** The run that was on show. A newer one is not acted on in its place. */
  dir?: string;
  /** The answer to the question at `visit`. */
  reply?: string;
  /** What to open of `visit`: a part, "diff" or a try, such as "try 2". */
  open?: string;
}

/** All that the page shows. */
export interface View {
  preview: Preview;
  /** The node that was chosen in a real run, with what each of its visits can open. */
  chosen?: { node: string; visits: (Visit & { opens: string[] })[] };
  /** The extension has a process at work on the flow's run, which it can stop. */
  working: boolean;
  trusted: boolean;
}

/** What the page keeps across a reload. */
export interface PageState {
  flow: string;
  /** Each flow's reply that no run has taken yet, and the question at which it was last shown. */
  drafts: Record<string, { dir: string; visit: string; text: string } | undefined>;
}

/** The commands that the page has buttons for. */
export const pageCommands = ["showDryRun", "runInTerminal", "rerun", "resume", "stopRun", "openVisit", "tryPrompt"] as const;

export type FromPage =
  | { kind: "ready" }
  /** The id is a shape's. With none, no node is chosen any more. */
  | { kind: "choose"; id?: string }
  | { kind: "command"; command: (typeof pageCommands)[number]; request: Request };
