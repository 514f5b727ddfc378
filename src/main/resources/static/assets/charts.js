const HEIGHT = 170;
const ARCSINH = 4;
const plots = new Map();
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** Draws the charts of the page's runs, or updates them. Runs stand side by side, whatever numbers have expired. */
export function drawCharts() {
  for (const [element, plot] of plots) {
    if (!element.isConnected) {
      plot.destroy();
      plots.delete(element);
    }
  }
  const charts = document.getElementById('charts');
  if (!charts || charts.hidden) return;
  const runs = JSON.parse(charts.dataset.runs);
  for (const element of charts.querySelectorAll('[data-chart]')) {
    const values = (complete) => runs.map((run) => (run.complete === complete ? run[element.dataset.chart] : null));
    if (!plots.has(element)) plots.set(element, create(element, charts));
    plots.get(element).setData([runs.map((run, index) => index), values(true), values(false)]);
  }
}

function create(element, charts) {
  const color = (name) => () => getComputedStyle(element).getPropertyValue(name);
  const number = (index) => JSON.parse(charts.dataset.runs)[index]?.run ?? '';
  const least = Number(element.dataset.least);
  const decades = (plot, axis, min, max) =>
    [0, ...Array.from({ length: 12 }, (_, power) => least * 10 ** (power + 1))].filter((value) => value <= max);
  const axis = { stroke: color('--quiet'), ticks: { show: false }, grid: { stroke: color('--line'), width: 1 } };
  const bars = (label, name, dots) => ({
    label,
    stroke: color(name),
    fill: color(name),
    width: 0,
    paths: uPlot.paths.bars({ size: [0.7, 26] }),
    points: { show: dots, size: 7, fill: color(name) },
    value: (plot, value) => value?.toLocaleString('en') ?? '–',
  });
  const plot = new uPlot(
    {
      width: element.clientWidth,
      height: HEIGHT,
      cursor: { y: false, drag: { x: false }, sync: { key: 'runs' }, points: { show: false } },
      scales: {
        x: { time: false, range: (plot) => [-0.6, Math.max(plot.data[0].length, 10) - 0.4] },
        // Logarithmic, but with room for zero: on a linear scale an initial load would flatten every delta.
        y: { distr: ARCSINH, asinh: least, range: (plot, min, max) => [0, Math.max(max * 1.3, least * 10)] },
      },
      axes: [
        { ...axis, grid: { show: false }, size: 24, space: 36, incrs: [1, 2, 5, 10, 20, 50], values: (plot, at) => at.map(number) },
        { ...axis, size: 46, splits: decades, filter: (plot, at) => at, values: (plot, at) => at.map((value) => compact.format(value)) },
      ],
      series: [
        { label: 'Run', value: (plot, index) => number(index) || '–' },
        bars('Complete', '--accent', false),
        // A run that failed at once has no height, so it gets a dot.
        bars('Failed or cancelled', '--broken', true),
      ],
    },
    [[], [], []],
    element,
  );
  new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT })).observe(element);
  return plot;
}
