
function classifierSection({ method, count, held_out: heldOut, scores, classes }) {
  const strongest = ({ label, terms }) => terms.length > 0 &&
    make("div", {}, make("h3", {}, quoted(label)),
      table(["Term", "#Weight"], terms.map(([term, weight]) => [token(term), weight.toFixed(3)])));
  const scored = ({ label, scores: it }) =>
    [quoted(label), ...[it.precision, it.recall, it.f1].map((share) => percent(share)), number(it.support)];
  const unscored = "It needs labelled documents: give them with `--label`, or in Python with `labels`.";
  const matrix = panel("confusion", "Confusion matrix", scores ? confusionMatrix(classes) : note(unscored));
  const each = scores &&
    panel("scores", "Scores by class", table(["Class", "#Precision", "#Recall", "#F1", "#Documents"], classes.map(scored)));
  return section("classifier", "Classifier",
    headline(
      ["Classes", number(count)],
      ["Method", method],
      scores && ["Labelled documents", number(scores.documents)],
      scores && ["Accuracy", percent(scores.accuracy)],
      scores && ["Macro F1", percent(scores.macro_f1)],
      heldOut && ["Held-out accuracy in training", percent(heldOut.accuracy)],
    ),
    classes.length < count && note(`Only the ${scores ? "largest" : "first"} ${classes.length} classes are shown.`),
    classes.length > 6 ? [row(matrix), each && row(each)] : row(matrix, each),
    panel("terms", "Each class's strongest terms", make("div", { className: "row many" }, classes.map(strongest))),
  );
}

function confusionMatrix(classes) {
  const line = ({ label, scores, confusion }, truth) => {
    const cell = (count, guess) => {
      const title = `${percent(count, scores.support)} of ${label} taken for ${classes[guess].label}`;
      const element = make("td", { title }, count > 0 && number(count));
      // The root lets rare mistakes show.
      const strength = 60 * Math.sqrt(count / Math.max(scores.support, 1));
      element.style.background = `color-mix(in srgb, var(--${guess === truth ? "blue" : "orange"}) ${strength}%, transparent)`;
      return element;
    };
    return make("tr", {}, make("th", { scope: "row" }, quoted(label)), confusion.map(cell));
  };
  const isCrowded = classes.map((it) => it.label).join("").length > 40;
  const head = make("tr", {}, make("th"), classes.map((it) => make("th", { scope: "col" }, quoted(it.label))));
  return [
    note("A row for each true class, and a column for each predicted one."),
    make("div", { className: "scroll" },
      make("table", { className: isCrowded ? "confusion upright" : "confusion" },
        make("thead", {}, head), make("tbody", {}, classes.map(line)))),
  ];
}
