// Builds and updates the page's elements. Text only ever becomes a text node.
import type { FromPage } from "../src/protocol.ts";

/** Undefined and false stand for a part that is left out. */
export type Child = Node | string | undefined | false;

export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) {
    throw new Error(`The page has no #${id}.`);
  }
  return found;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children.filter((child) => child !== undefined && child !== false));
  return made;
}

/** A button holds its message as an attribute, so that `update` need not know of handlers. */
export function button(message: FromPage, attributes: Record<string, string>, ...label: Child[]): HTMLElement {
  return make("button", { ...attributes, "data-message": JSON.stringify(message) }, ...label);
}

/**
 * Gives an element these children, and keeps each present one that has the same tag and attributes.
 * So a run that goes on takes away neither the focus, nor a scroll position, nor a reply that is half typed.
 */
export function update(parent: Node, ...children: Child[]): void {
  const wanted = [...make("div", {}, ...children).childNodes];
  const present = [...parent.childNodes];
  present.slice(wanted.length).forEach((child) => child.remove());
  for (const [index, child] of wanted.entries()) {
    const old = present[index];
    if (old === undefined) {
      parent.appendChild(child);
    } else if (old.cloneNode().isEqualNode(child.cloneNode())) {
      update(old, ...child.childNodes);
    } else {
      old.replaceWith(child);
    }
  }
}
