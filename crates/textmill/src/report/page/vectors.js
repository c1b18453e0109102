
function vectorsSection(vectors) {
  const { losses, places } = vectors;
  const epochs = { label: "epoch", whole: true, values: losses.map((_, at) => at + 1), range: [0.5, losses.length + 0.5] };
  return section("vectors", "Word vectors",
    headline(
      ["Words", number(vectors.count)],
      ["On the map", number(places.length)],
      ["Dimensions", number(vectors.vector_size)],
      vectors.method && ["Method", vectors.method],
      losses.length > 0 && ["Last loss", losses.at(-1).toFixed(4)],
    ),
    wordMap(vectors),
    losses.length > 0 &&
      row(panel("loss", "Loss by epoch", chart(epochs, { label: "mean loss", values: losses, format: (it) => it.toFixed(4) }))),
  );
}

function wordMap({ words, places, neighbours }) {
  const EDGES = [-0.04, 1.04];
  const mapped = words.slice(0, places.length);
  const folded = (word) => word.normalize("NFKC").toLowerCase();
  const spellings = mapped.map(folded);
  const answer = make("div", { id: "neighbours", ariaLive: "polite" });
  const box = make("input", { type: "search", placeholder: "Find a word", ariaLabel: "Find a word", oninput: search });
  /** The word that was found and its neighbours on the map; and where each label was drawn. */
  let [chosen, labels, map] = [[], [], null];

  function search() {
    const typed = folded(box.value.trim());
    const found = [mapped.indexOf(box.value), spellings.indexOf(typed)].find((at) => at >= 0);
    if (found !== undefined) return show(found);
    // A stem is the start of what was typed.
    const isClose = (at) => spellings[at].startsWith(typed) || (spellings[at].length > 2 && typed.startsWith(spellings[at]));
    answer.replaceChildren(make("div", {}, typed
      ? [note("This word is not on the map."), [...mapped.keys()].filter(isClose).slice(0, 10).map((at) => make("div", {}, link(at)))]
      : note("Type a word or click one to see its nearest neighbours. Drag to zoom, and double-click to zoom out.")));
    chosen = [];
    zoom(EDGES, EDGES);
  }

  function show(word) {
    answer.replaceChildren(table(["Neighbour", "#Cosine"], neighbours[word].map(([at, cosine]) => [link(at), cosine.toFixed(3)])));
    chosen = [word, ...neighbours[word].map(([at]) => at).filter((at) => at < places.length)];
    const distances = chosen.flatMap((at) => places[at].map((it, axis) => Math.abs(it - places[word][axis])));
    const reach = Math.max(0.08, 1.2 * Math.max(...distances));
    zoom(...places[word].map((it) => [Math.max(it - reach, EDGES[0]), Math.min(it + reach, EDGES[1])]));
  }

  function choose(word) {
    box.value = words[word];
    show(word);
  }

  function link(at) {
    return at < places.length ? make("button", { onclick: () => choose(at) }, quoted(words[at])) : quoted(words[at]);
  }

  function zoom([left, right], [bottom, top]) {
    map?.batch(() => {
      map.setScale("x", { min: left, max: right });
      map.setScale("y", { min: bottom, max: top });
    });
  }

  /** Every word gets a dot, and those that find room a label: the chosen first, then the commonest. */
  function draw({ ctx, bbox, valToPos }) {
    const unit = uPlot.pxRatio;
    const [blue, ink, orange] = ["blue", "ink", "orange"].map(colour);
    const spots = [...new Set([...chosen, ...places.keys()])]
      .map((word) => ({ word, x: valToPos(places[word][0], "x", true), y: valToPos(places[word][1], "y", true) }))
      .filter(({ x, y }) => x > bbox.left && x < bbox.left + bbox.width && y > bbox.top && y < bbox.top + bbox.height);
    ctx.save();
    for (const { word, x, y } of spots) {
      const [radius, fillStyle, globalAlpha] = chosen.includes(word) ? [3, orange, 1] : [1.5, blue, 0.35];
      Object.assign(ctx, { fillStyle, globalAlpha }).beginPath();
      ctx.arc(x, y, radius * unit, 0, 2 * Math.PI);
      ctx.fill();
    }
    Object.assign(ctx, { globalAlpha: 1, textAlign: "left", textBaseline: "middle", lineJoin: "round" });
    Object.assign(ctx, { strokeStyle: colour("paper"), lineWidth: 3 * unit });
    labels = [];
    for (const { word, x, y } of spots.slice(0, 5000)) {
      const isChosen = chosen.includes(word);
      ctx.font = `${word === chosen[0] ? "bold " : ""}${12 * unit}px system-ui, sans-serif`;
      const [left, right] = [x + 4 * unit, x + 10 * unit + ctx.measureText(words[word]).width];
      const isFree = (middle) => !labels.some((it) => it.left < right && left < it.right && Math.abs(it.middle - middle) < 15 * unit);
      const middle = (isChosen ? [0, -1, 1, -2, 2] : [0]).map((lines) => y + 16 * unit * lines).find(isFree);
      const fits = right < bbox.left + bbox.width && Math.abs(middle - bbox.top - bbox.height / 2) < bbox.height / 2 - 6 * unit;
      if (middle === undefined || !(fits || isChosen)) continue;
      labels.push({ word, left, right, middle });
      ctx.fillStyle = isChosen ? orange : ink;
      ctx.strokeText(words[word], left, middle);
      ctx.fillText(words[word], left, middle);
    }
    ctx.restore();
  }

  function listen(drawn) {
    map = drawn;
    map.ctx.canvas.lang = figures.language ?? "";
    map.over.onclick = ({ offsetX, offsetY }) => {
      const [x, y] = [map.bbox.left + offsetX * uPlot.pxRatio, map.bbox.top + offsetY * uPlot.pxRatio];
      const label = labels.find((it) => it.left < x && x < it.right && Math.abs(it.middle - y) < 8 * uPlot.pxRatio);
      if (label) choose(label.word);
    };
  }

  // uPlot does the scales and the zooming. Its one series is the map's corners, and is not drawn.
  const options = {
    scales: { x: { time: false }, y: { range: () => EDGES } },
    axes: [{ show: false }, { show: false }],
    series: [{}, { paths: () => null, points: { show: false } }],
    legend: { show: false },
    padding: [1, 1, 1, 1],
    cursor: { x: false, y: false, points: { show: false }, drag: { x: true, y: true, dist: 8 } },
    hooks: { init: [listen], draw: [draw] },
  };
  search();
  return make("div", { className: "map", id: "map" }, plot(560, options, [EDGES, EDGES]), make("div", {}, box, answer));
}
