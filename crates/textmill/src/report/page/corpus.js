
function corpusSection(corpus) {
  const { documents, tokens, lengths, vocabulary, empty, duplicates, unknown } = corpus;
  const noun = corpus.are_sentences ? "Sentence" : "Document";
  const counts = (list) =>
    table(["Token", "#Count", "#Share"], list.map((it) => [token(it.text), number(it.count), percent(it.count, tokens)]));
  const grams = (list) =>
    table(["Tokens", "#Count"], list.map((it) => [token(it.text), (it.count < it.at_most ? "≥ " : "") + number(it.count)]));
  return section("corpus", "Corpus",
    headline(
      [`${noun}s`, number(documents)],
      ["Tokens", number(tokens)],
      ["Distinct tokens", number(vocabulary.size)],
      ["`length` for 95%", number(lengths.p95)],
      ["`length` for 99%", number(lengths.p99)],
      ["Empty", number(empty.documents)],
      ["Duplicates", number(duplicates.documents)],
      unknown && ["Unknown tokens", percent(unknown.tokens, tokens)],
    ),
    tokens > 0 && row(lengthsPanel(corpus, noun), ranksPanel(corpus), coveragePanel(corpus)),
    row(stepsPanel(corpus.steps)),
    row(
      panel("tokens", "Commonest tokens", counts(vocabulary.commonest)),
      panel("bigrams", "Commonest bigrams", grams(corpus.bigrams)),
      panel("trigrams", "Commonest trigrams", grams(corpus.trigrams)),
      unknown && panel("unknown", "Commonest unknown tokens", counts(unknown.commonest),
        note(`In all: ${number(unknown.tokens)}. Distinct: ${number(unknown.distinct)}.`)),
    ),
    row(
      panel("empty", `Empty ${noun.toLowerCase()}s`,
        note(`Blank: ${number(empty.blank)}. With text but no token: ${number(empty.documents - empty.blank)}.`),
        empty.examples.length > 0 &&
          table(["#Row", "Text"], empty.examples.map((it) => [String(it.document), quoted(it.text)]))),
      panel("duplicates", `Duplicate ${noun.toLowerCase()}s`,
        note(`${percent(duplicates.documents, documents)} have the same tokens as an earlier one. Rows count from 0.`),
        duplicates.examples.length > 0 && table(["#First row", "#Times", "Text"],
          duplicates.examples.map((it) => [String(it.first), number(it.count), quoted(it.text)]))),
    ),
  );
}

function lengthsPanel({ lengths, documents, tokens }, noun) {
  const { bins, bin_width: width } = lengths;
  const middle = (width - 1) / 2;
  const markPercentiles = (drawn) => {
    const { ctx, bbox } = drawn;
    ctx.save();
    Object.assign(ctx, { fillStyle: colour("orange"), textAlign: "right", textBaseline: "top" });
    for (const [at, [name, length]] of [["95%", lengths.p95], ["99%", lengths.p99]].entries()) {
      const left = drawn.valToPos(length, "x", true);
      ctx.fillRect(left, bbox.top, uPlot.pxRatio, bbox.height);
      ctx.fillText(name, left - 3 * uPlot.pxRatio, bbox.top + 14 * at * uPlot.pxRatio);
    }
    ctx.restore();
  };
  const x = {
    label: "tokens", whole: true, range: [-0.5, bins.length * width - 0.5],
    values: bins.map((_, at) => at * width + middle),
    format: (it) => (width > 1 ? `${number(it - middle)}–${number(it + middle)}` : number(it)),
  };
  const y = { label: `${noun.toLowerCase()}s`, whole: true, values: bins, range: [0, 1.05 * Math.max(...bins)] };
  const series = { paths: uPlot.paths.bars({ size: [0.9] }), fill: () => colour("blue"), width: 0, points: { show: false } };
  const { shortest, median, longest, beyond_bins: beyond } = lengths;
  return panel("lengths", `${noun} lengths`,
    chart(x, y, { series, hooks: { draw: [markPercentiles] } }),
    table(["#Shortest", "#Median", "#Mean", "#Longest"],
      [[number(shortest), number(median), number(Math.round((10 * tokens) / documents) / 10), number(longest)]]),
    beyond > 0 && note(`Too long for the chart: ${number(beyond)}.`),
  );
}

const sizeAxis = (label, { curve, size }) =>
  ({ label, log: true, values: curve.map((it) => it.size), range: () => [1, Math.max(size, 2)] });

function ranksPanel({ vocabulary, tokens }) {
  const cuts = vocabulary.by_min_count.map(([least, it]) => [number(least), number(it.size), percent(it.covered, tokens)]);
  return panel("ranks", "Rank and frequency",
    chart(sizeAxis("rank", vocabulary), { label: "count", log: true, values: vocabulary.curve.map((it) => it.count) }),
    table(["#min_count", "#Vocabulary", "#Covers"], cuts),
  );
}

function coveragePanel({ vocabulary, tokens }) {
  const values = vocabulary.curve.map((it) => (100 * it.covered) / tokens);
  const y = { label: "tokens covered", unit: "%", range: [0, 100], values, format: (it) => percent(it, 100) };
  return panel("coverage", "Coverage by vocabulary size",
    chart(sizeAxis("size", vocabulary), y),
    table(["#To cover", "#max_features"], vocabulary.by_coverage.map(([share, it]) => [`${share}%`, number(it.size)])),
  );
}

function stepsPanel({ sample, start, each }) {
  const counted = (it) => make("span", { className: "counted" }, token(it.text), make("small", {}, number(it.count)));
  const line = (step, at) => {
    const change = step.tokens - (each[at - 1] ?? start).tokens;
    const signed = change ? (change < 0 ? "−" : "+") + number(Math.abs(change)) : "";
    const examples = [step.removed, step.added].map((list) => list.map(counted));
    return [make("code", {}, step.name), number(step.tokens), signed, number(step.distinct), ...examples];
  };
  return panel("steps", "What each step removed",
    sample && note(`In a random sample of up to 2 MB, from ${number(sample)} of the documents.`),
    table(["Step", "#Tokens left", "#Change", "#Distinct", "Removed most", "Put in their place"],
      [["at first", number(start.tokens), "", number(start.distinct), "", ""], ...each.map(line)]),
  );
}
