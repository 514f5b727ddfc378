import { drawCharts } from './charts.js';
import { declareReplication } from './declare.js';
import { patch, patchChildren } from './patch.js';

const REFRESH_MS = 3000;
const TARGET_REFRESH_MS = 15000;
const TIMEOUT_MS = 20000;

const byId = (id) => document.getElementById(id);
const parse = (html) => new DOMParser().parseFromString(html, 'text/html');
const shownState = () => byId('title')?.dataset.state;
let newestRefresh = 0;
let targetDue = 0;
let loadingTarget = false;

// The origin, unlike the page's own address, never holds a password, which fetch would refuse.
const call = (path, options) => fetch(location.origin + path, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
const load = (path) => call(path, { headers: { Accept: 'text/html', 'Tidemark-Refresh': 'true' } });

/** A page that cannot be refreshed keeps its figures, and says that they are old. */
async function refresh() {
  const number = ++newestRefresh;
  let trouble = '';
  try {
    const response = await load(location.pathname + location.search);
    const page = parse(await response.text());
    if (number !== newestRefresh) return;
    // Asking again with a refused key would only fill the audit log.
    if (response.status === 401 || response.status === 403) byId('live').checked = false;
    if (page.getElementById('content') && response.status < 500) show(page);
    else trouble = page.getElementById('problem-detail')?.textContent ?? `The answer was HTTP ${response.status}.`;
  } catch {
    trouble = 'Tidemark does not answer.';
  }
  const notice = trouble && `${trouble} What you see is old (${byId('clock').textContent.replace('As', 'as')}).`;
  if (byId('stale').textContent !== notice) byId('stale').textContent = notice;
  byId('stale').hidden = !trouble || byId('problem') !== null;
}

function show(page) {
  const focused = document.activeElement;
  const stateBefore = shownState();
  document.title = page.title;
  for (const id of ['caller', 'content', 'clock']) patch(byId(id), page.getElementById(id));
  // What was fetched or answered for another state no longer holds.
  if (shownState() !== stateBefore) {
    targetDue = 0;
    byId('outcome')?.replaceChildren();
  }
  // An element that has moved, as a row does when it gets worse, has lost the focus.
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  drawCharts();
  loadTarget();
}

/** This asks the target's database, which may be slow or down, so it is fetched apart and less often. */
async function loadTarget() {
  const section = byId('target-details');
  if (!section || loadingTarget || Date.now() < targetDue) return;
  loadingTarget = true;
  targetDue = Date.now() + TARGET_REFRESH_MS;
  try {
    const page = parse(await (await load(section.dataset.load)).text());
    patchChildren(section, page.getElementById('target-details') ?? page.getElementById('problem'));
  } catch {
    patchChildren(section, parse('<p>The target does not answer.</p>').body);
  }
  loadingTarget = false;
}

function ask(action, consequence, onYes) {
  byId('confirm-title').textContent = `${action}?`;
  byId('confirm-text').textContent = consequence;
  byId('confirm-yes').textContent = action;
  // Not the dialog's close event: that is queued, and may arrive when the next question is already open.
  byId('confirm-yes').onclick = onYes;
  byId('confirm').showModal();
}

function act(button) {
  // Copied first: a refresh may point the button at another run while the question is open.
  const { post, confirm } = button.dataset;
  if (confirm) ask(button.textContent, confirm, () => send(post));
  else send(post);
}

/** Only a refusal is announced. What an action has achieved, the refreshed page shows. */
async function send(post) {
  const outcome = byId('outcome');
  outcome.className = '';
  outcome.textContent = 'Working…';
  let refusal = '';
  try {
    const response = await call(post, { method: 'POST', headers: { Prefer: 'wait=0' } });
    if (!response.ok) refusal = (await response.json()).detail;
  } catch {
    refusal = 'No answer came, so it may or may not have happened.';
  }
  await refresh();
  outcome.className = 'BROKEN';
  outcome.textContent = refusal;
}

/** Replaces the key that the browser keeps with a worthless one. Unlike fetch, XMLHttpRequest can offer credentials. */
function signOut(nextAddress) {
  byId('live').checked = false;
  const request = new XMLHttpRequest();
  request.open('GET', `${location.origin}/signed-out?forget`, true, 'signed-out', 'signed-out');
  request.onloadend = () => (request.status === 204 ? location.assign(nextAddress) : refresh());
  request.send();
}

async function keepFresh() {
  if (byId('live').checked && !document.hidden) await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

document.addEventListener('click', (event) => {
  const button = event.target.closest('button[data-post]');
  // The second click of a double click would undo a pause.
  if (button && event.detail < 2) act(button);
  if (event.target.id === 'new-replication') declareReplication(refresh);
  const link = event.target.closest('a[data-sign-out]');
  if (link) {
    event.preventDefault();
    signOut(location.origin + link.pathname);
  }
});

let typing;
document.addEventListener('input', ({ target }) => {
  if (target.id !== 'search') return;
  clearTimeout(typing);
  typing = setTimeout(() => {
    const address = new URL(location);
    address.search = target.value ? new URLSearchParams({ q: target.value }) : '';
    history.replaceState(null, '', address);
    refresh();
  }, 200);
});

document.addEventListener('visibilitychange', () => byId('live').checked && !document.hidden && refresh());

drawCharts();
loadTarget();
setTimeout(keepFresh, REFRESH_MS);
