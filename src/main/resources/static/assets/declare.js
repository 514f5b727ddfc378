// The dialog that makes a replication. Only a plan that is on show can be started.
const byId = (id) => document.getElementById(id);
const fields = () => byId('declaration').elements;
const path = () => `/replications/${encodeURIComponent(fields().replication.value.trim())}`;
const element = (name, properties) => Object.assign(document.createElement(name), properties);
let connections = [];

async function call(method, address, body) {
  const response = await fetch(location.origin + byId('declare').dataset.api + address, {
    method,
    headers: { 'Content-Type': 'application/json', Prefer: 'wait=0' },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function list(address, query = '') {
  const { items, next } = await call('GET', address + query);
  return next ? items.concat(await list(address, new URL(next, location.origin).search)) : items;
}

async function attempt(work) {
  byId('refusal').textContent = '';
  byId('declaration').ariaBusy = 'true';
  try {
    await work();
  } catch (error) {
    byId('refusal').textContent = error.message;
  }
  byId('declaration').ariaBusy = null;
}

function definition() {
  const { source, all, destination, schema, every } = fields();
  const tables = [...byId('source-tables').querySelectorAll(':checked')].map((box) => box.value);
  // An empty list would mean all tables.
  if (!all.checked && tables.length === 0) throw new Error('Tick at least one table.');
  const target = connections.find(({ name }) => name === destination.value);
  return {
    connection: source.value,
    tables: all.checked ? [] : tables,
    target: target && { kind: isLake(target) ? 'ICEBERG' : 'TABLE', connection: target.name, schema: schema.value.trim() || null },
    schedule: every.value.trim() ? { every: every.value.trim() } : null,
  };
}

const isLake = ({ vendor }) => /iceberg/i.test(vendor);

function forgetPlan() {
  byId('plan').replaceChildren();
  byId('start').disabled = true;
  byId('source-tables').disabled = fields().all.checked;
}

async function listTables() {
  const source = fields().source.value;
  byId('source-tables').replaceChildren();
  const tables = source ? await list(`/connections/${encodeURIComponent(source)}/tables`) : [];
  if (source !== fields().source.value) return;
  byId('source-tables').replaceChildren(...tables.map(({ name }) => {
    const label = element('label');
    label.append(element('input', { type: 'checkbox', value: name }), name);
    return label;
  }));
}

/** A PUT would change the replication that has this name. */
async function requireNewName() {
  const typed = fields().replication.value.trim();
  if ((await list('/replications')).some(({ name }) => name === typed)) throw new Error(`There is a replication ${typed} already.`);
}

async function showPlan() {
  const asked = JSON.stringify([path(), definition()]);
  await requireNewName();
  const { tables, missingPrivileges } = await call('PUT', `${path()}?dryRun=true`, definition());
  if (asked !== JSON.stringify([path(), definition()])) return;
  const lines = tables.map(({ table, targetTable, method, methodReason, error }) =>
    `${table}${targetTable ? ` to ${targetTable}` : ''}: ${error?.detail ?? `${method}. ${methodReason ?? ''}`}`);
  const grants = missingPrivileges.map(({ grant }) => `A privilege is missing: ${grant}`);
  byId('plan').replaceChildren(...[...grants, ...lines].map((textContent) => element('li', { textContent })));
  byId('start').disabled = false;
}

async function start() {
  const [address, planned] = [path(), definition()];
  byId('start').disabled = true;
  await requireNewName();
  await call('PUT', address, planned);
  if (!planned.schedule) await call('POST', `${address}/runs`);
  byId('declare').close();
}

export function declareReplication(onStarted) {
  const form = byId('declaration');
  form.reset();
  forgetPlan();
  form.oninput = forgetPlan;
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(showPlan);
  };
  fields().source.onchange = () => attempt(listTables);
  byId('start').onclick = () => attempt(start).then(onStarted);
  byId('declare-no').onclick = () => byId('declare').close();
  byId('declare').showModal();
  attempt(async () => {
    connections = await list('/connections');
    const options = (wanted) => connections.filter(wanted).map(({ name }) => new Option(name, name));
    fields().source.replaceChildren(new Option('Choose', ''), ...options((connection) => !isLake(connection)));
    fields().destination.replaceChildren(new Option('None', ''), ...options(({ target }) => target));
    await listTables();
  });
}
