// The views build their elements afresh and then patch the page to match. An element that stays is
// left where it is, so its focus, a selection in its text and a click on it all outlast an update.

import { isShown, part } from "./dom";

/** Marks an element as standing for one thing, which it then follows when a list is reordered. */
export function keyed<Type extends HTMLElement>(key: string, element: Type): Type {
  element.dataset.key = key;
  return element;
}

/** Whether the focus or some selected text is inside. */
export function isInUse(node: Node): boolean {
  const selection = getSelection();
  const selected = selection?.isCollapsed === false ? selection.anchorNode : null;
  return node.contains(document.activeElement) || node.contains(selected);
}

/** Nodes with no key of their own are told apart by their order. */
function byKey(nodes: Iterable<Node>): Map<string, Node> {
  const result = new Map<string, Node>();
  let unkeyed = 0;
  for (const node of nodes) {
    const key = node instanceof HTMLElement ? node.dataset.key : undefined;
    result.set(`${node.nodeName} ${key === undefined ? unkeyed++ : `key ${key}`}`, node);
  }
  return result;
}

function patchNode(old: Node, fresh: Node): Node {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    old.onclick = fresh.onclick;
    patch(old, ...fresh.childNodes);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/** Has the effect of `replaceChildren`. Of event handlers, it carries over only `onclick`. */
export function patch(parent: Element, ...children: (Node | string)[]): void {
  const olds = byKey(parent.childNodes);
  const fresh = byKey(children.map((child) => (child instanceof Node ? child : new Text(child))));
  for (const [key, old] of olds) if (!fresh.has(key)) parent.removeChild(old);
  let next = parent.firstChild;
  for (const [key, node] of fresh) {
    const old = olds.get(key);
    const wanted = old ? patchNode(old, node) : node;
    if (wanted !== next && wanted.parentNode === parent && isInUse(wanted)) {
      // Moving it would drop its focus, so the nodes in its way are taken out until their turn.
      while (next && next !== wanted) {
        const obstacle = next;
        next = next.nextSibling;
        obstacle.remove();
      }
    }
    if (wanted === next) next = next.nextSibling;
    else parent.insertBefore(wanted, next);
  }
}

/** Runs `update`. If that takes away the element with the focus, the pane it was in gets it. */
export function keepingFocus(update: () => void): void {
  const focused = document.activeElement;
  const pane = focused?.closest<HTMLElement>(".pane");
  update();
  if (!focused || focused === document.body || isShown(focused)) return;
  const panes = [pane, part("flame"), part("functions")];
  panes.find((other) => other && isShown(other))?.focus({ preventScroll: true });
}
