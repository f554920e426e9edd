// Bokeh draws the bars, the axis and the zoom box. This chooses the bars, and says what is under the pointer.
async function timeline(item) {
  const element = id => document.getElementById(id);
  // Else a drag that hesitates for a moment would count as a long press, and zoom nothing.
  Bokeh.require("core/ui_gestures").UIGestures.press_threshold = 1e9;
  const [view] = (await Bokeh.embed.embed_item(item, "plot")).roots;
  const plot = view.model, range = plot.x_range, [bars, words] = plot.tags;
  const { names, firsts, types, states, stateNames, typeColours, stateColours, notes, waits, marks, unit, noun, step, dated } =
    JSON.parse(new TextDecoder().decode(words));
  const figure = value => value.toLocaleString("en", { maximumSignificantDigits: 7 });
  const moment = time => dated
    ? new Date(1000 * Math.round(time / 1000)).toISOString().slice(0, 19).replace("T", " ").replace(/:00$/, "")
    : `${noun} ${figure(time)}`;
  const lane = bar => Math.min(bars.state[bar], 2), runs = bar => lane(bar) < 2;
  const LANES = [[0.1, 0.66], [0.38, 0.66], [0.72, 0.9]];  // foreground, background, waiting
  const PAGE_ROWS = 16, TICK_WIDTH = 110;
  const { start: earliest, end: latest } = range;
  let page = 0, shown = [], pinned = false;

  function* chosenBars(row) {
    const level = element("level").value, type = element("type").value;
    for (let bar = firsts[row]; bar < firsts[row + 1]; bar++)
      if ((!level || bars.level[bar] == level) && (!type || types[bars.type[bar]] === type)) yield bar;
  }

  function chosenRows() {
    const wanted = element("process").value.trim(), narrowed = element("level").value || element("type").value;
    const exact = names.indexOf(wanted), part = wanted.toLowerCase();
    const named = exact >= 0 ? [exact] : [...names.keys()].filter(row => names[row].toLowerCase().includes(part));
    return narrowed ? named.filter(row => !chosenBars(row).next().done) : named;
  }

  // The sums of one step and lane lie side by side, each as wide as its time. They shrink if they would not fit.
  function extents(own) {
    const cell = bar => `${bars.start[bar]} ${lane(bar)}`, whole = {}, filled = {};
    if (bars.note[own[0]] >= 0) return own.map(bar => [bars.start[bar], bars.end[bar]]);
    for (const bar of own) whole[cell(bar)] = (whole[cell(bar)] ?? 0) + bars.time[bar];
    return own.map(bar => {
      const key = cell(bar), scale = (bars.end[bar] - bars.start[bar]) / Math.max(whole[key], step);
      const left = filled[key] ?? bars.start[bar];
      return [left, filled[key] = left + scale * bars.time[bar]];
    });
  }

  function draw() {
    const rows = chosenRows(), first = page * PAGE_ROWS;
    shown = rows.slice(first, first + PAGE_ROWS).map(row => ({ row, bars: [...chosenBars(row)] }));
    const column = value => shown.flatMap((own, place) => own.bars.map(bar => value(bar, place)));
    const edge = side => column((bar, place) => place + LANES[lane(bar)][side]);
    const spans = shown.flatMap(own => extents(own.bars));
    plot.renderers[0].data_source.data = {
      left: spans.map(own => own[0]), right: spans.map(own => own[1]), top: edge(0), bottom: edge(1),
      colour: column(bar => runs(bar) ? typeColours[bars.type[bar]] : stateColours[bars.state[bar]]),
      outline: column(bar => +runs(bar)),  // so that the briefest job shows
    };
    const mark = value => shown.flatMap(({ row }, place) => (marks[row] ?? []).map(own => value(own, place)));
    plot.renderers[1].data_source.data =
      { x: mark(own => own[0]), y: mark((_, place) => place + 0.18), marker: mark(own => own[1]) };
    plot.y_range.setv({ start: Math.max(shown.length, 1), end: 0 });
    element("names").replaceChildren(...shown.map(({ row }) =>
      Object.assign(document.createElement("li"), { textContent: names[row] })));
    fit();
    const drawn = new Set(column(bar => runs(bar) ? types[bars.type[bar]] : stateNames[bars.state[bar]]));
    for (const key of document.querySelectorAll(".legend [data-name]")) key.hidden = !drawn.has(key.dataset.name);
    element("chosen").hidden = rows.length !== 1;
    element("chosen").textContent = rows.length === 1 ? `${names[rows[0]]}: ${waits[rows[0]]}` : "";
    element("rows").textContent = rows.length
      ? `Processes ${figure(first + 1)} to ${figure(first + shown.length)} of ${figure(rows.length)}`
      : "No process fits these filters";
    element("earlier").hidden = element("later").hidden = rows.length <= PAGE_ROWS;
    element("earlier").disabled = page === 0;
    element("later").disabled = first + PAGE_ROWS >= rows.length;
    pinned = false;
    say(["Point at a bar to read about it. A click or a tap keeps the text."]);
  }

  // The rows are as high as their names, and the axis has as many labels as there is room for.
  function fit() {
    plot.height = Math.max(element("names").offsetHeight, 28) + plot.min_border_bottom;
    plot.below[0].ticker.desired_num_ticks = Math.max(2, Math.floor(element("plot").offsetWidth / TICK_WIDTH));
  }

  // Scales the stretch of time on show, and shifts it by a share of its width.
  function move(factor, shift = 0) {
    const width = Math.min((range.end - range.start) * factor, latest - earliest);
    const wanted = (range.start + range.end - width) / 2 + shift * width;
    const start = Math.max(Math.min(wanted, latest - width), earliest);
    range.setv({ start, end: start + width });
  }

  function say(lines) {
    element("told").replaceChildren(...lines.map(textContent => Object.assign(document.createElement("p"), { textContent })));
  }

  // The nearest within a few pixels, for many jobs are shorter than one.
  function barAt(own, time, inWaits) {
    let best, least = 6 * (range.end - range.start) / view.frame.bbox.width;
    for (const bar of own.bars) {
      const distance = Math.max(bars.start[bar] - time, time - bars.end[bar], 0);
      if (runs(bar) !== inWaits && distance <= least) [best, least] = [bar, distance];
    }
    return best;
  }

  function aboutSums(own, at) {
    const sums = own.bars.filter(bar => bars.start[bar] === bars.start[at] && runs(bar) === runs(at)).reverse();
    const about = bar => `${types[bars.type[bar]]}, level ${bars.level[bar]}, ${states[bars.state[bar]]}: `
      + `${figure(+bars.time[bar].toPrecision(2))} ${unit}; stretches begun: ${figure(bars.count[bar])}.`;
    return [...sums.slice(0, 5).map(about), ...sums.length > 5 ? [`And ${sums.length - 5} shorter sums.`] : []];
  }

  function point({ x, y }) {
    const own = shown[Math.floor(y)], inWaits = y % 1 > 0.69;
    const bar = own && (barAt(own, x, inWaits) ?? barAt(own, x, !inWaits));
    if (bar === undefined) return false;
    const span = `from ${moment(bars.start[bar])} to ${moment(bars.end[bar])}`, name = names[own.row];
    if (bars.note[bar] < 0) say([`${name}: the ${runs(bar) ? "jobs" : "waits"} ${span}, summed`, ...aboutSums(own, bar)]);
    else say([`${name} ${runs(bar) ? "learned" : "waited"} ${span}, ${states[bars.state[bar]]}`, notes[bars.note[bar]]]);
    return true;
  }

  plot.on_event("mousemove", event => pinned || point(event));
  plot.on_event("tap", event => pinned = point(event));
  // Bokeh would take every touch. A swipe across still zooms, but one up or down is left to the page.
  // Bokeh ends a drag that it loses in this way with a zoom, which is taken back.
  const surface = view.canvas_view.events_el;
  let unswiped;
  surface.style.setProperty("touch-action", "pan-y pinch-zoom", "important");
  surface.addEventListener("pointerdown", () => unswiped = { start: range.start, end: range.end });
  surface.addEventListener("pointercancel", () => range.setv(unswiped));
  const refilter = () => { page = 0; draw(); };
  const choose = name => { element("filters").reset(); element("process").value = name; refilter(); };
  element("filters").addEventListener("input", refilter);
  element("earlier").onclick = () => { page--; draw(); };
  element("later").onclick = () => { page++; draw(); };
  const moves = { "zoom-in": [1 / 3], "zoom-out": [3], whole: [Infinity], back: [1, -0.5], on: [1, 0.5] };
  for (const [id, how] of Object.entries(moves)) element(id).onclick = () => move(...how);
  element("processes").addEventListener("click", ({ target }) => target.matches("a") && choose(target.textContent));
  element("names").onclick = ({ target }) => target.matches("li") && choose(target.textContent);
  element("clear").onclick = () => choose("");
  const tellStretch = () => element("stretch").textContent = `From ${moment(range.start)} to ${moment(range.end)}`;
  for (const edge of ["start", "end"]) range.properties[edge].change.connect(tellStretch);
  addEventListener("resize", fit);
  tellStretch();
  draw();
}
