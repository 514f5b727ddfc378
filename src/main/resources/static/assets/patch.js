/**
 * Makes an element equal to its fresh copy by changing only what differs, so that the focus, a selection and typed
 * text survive a refresh. An element marked data-keep belongs to a script and is left alone.
 */
export function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  } else if (!node.hasAttribute('data-keep')) {
    for (const name of node.getAttributeNames()) {
      // The reader decides what is open.
      if (name !== 'open' && !fresh.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    patchChildren(node, fresh);
  }
}

export function patchChildren(parent, fresh) {
  const wanted = [...fresh.childNodes];
  const byId = new Map([...parent.children].map((child) => [child.id, child]));

  let next = parent.firstChild;
  for (const child of wanted) {
    const twin = child.id ? byId.get(child.id) : next?.nodeName === child.nodeName && !next.id && next;
    if (twin) {
      patch(twin, child);
      // An element that is moved loses the focus, so what stands before it gives way.
      if (twin.parentNode === parent) next = removeUpTo(next, twin).nextSibling;
      else parent.insertBefore(twin, next);
    } else {
      parent.insertBefore(child, next);
    }
  }
  removeUpTo(next, null);
}

function removeUpTo(first, end) {
  let node = first;
  while (node !== end) {
    const following = node.nextSibling;
    node.remove();
    node = following;
  }
  return end;
}
