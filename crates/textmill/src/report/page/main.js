
document.title = figures.title ?? document.title;
document.querySelector("main").append(make("div", {},
  make("h1", {}, quoted(document.title)),
  figures.hints.map((hint) => make("p", { className: "hint" }, prose(hint))),
  figures.classifier && classifierSection(figures.classifier),
  figures.vectors && vectorsSection(figures.vectors),
  figures.corpus && corpusSection(figures.corpus),
));
