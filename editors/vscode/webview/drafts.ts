// Replies that have been typed, and that no run has taken. One outlasts a reload, and a rerun that asks the same again.
import type { RealRun } from "../src/protocol.ts";
import { keep, state } from "./state.ts";

/** What the reply's box starts with, and where each change to it goes. */
export interface Draft {
  text: string;
  keep(text: string): void;
}

/** Returns the draft for a run's question. It forgets one whose question that run has gone on from. */
export function draftOf({ flow = "", dir, question }: RealRun): Draft {
  const kept = state().drafts[flow];
  const draft: Draft = {
    text: kept !== undefined && kept.visit === question?.visit ? kept.text : "",
    keep: (text) => keep({ drafts: { ...state().drafts, [flow]: question && { dir, visit: question.visit, text } } }),
  };
  if (draft.text !== "" || kept?.dir === dir) {
    draft.keep(draft.text);
  }
  return draft;
}
