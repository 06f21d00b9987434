(typedP, typedGamma) => {
  // A number that is still being typed may be anything.
  const [p, gamma] = [typedP, typedGamma].map((one) => Math.min(Math.max(+one || 0, 0.01), 1));

  const colours = getComputedStyle(document.documentElement);

  function panel(title, top, curves) {
    const every = Array.from({ length: 199 }, (_, step) => 0.01 + step / 200);
    const data = curves.flatMap(([arm, name, at]) => {
      const color = colours.getPropertyValue(`--${arm}`).trim() || "#596474";
      const line = { color, width: 2.5, dash: arm === "reference" ? "dash" : "solid" };
      return [
        { meta: arm, x: every, y: every.map(at), mode: "lines", line, hovertemplate: `${name} = %{y:.3f}<extra></extra>` },
        { meta: arm, x: [p], y: [at(p)], mode: "markers", marker: { color, size: 11 }, hoverinfo: "skip" },
      ];
    });
    const xaxis = { range: [0, 1.02], title: { text: "p, the right answer’s probability" } };
    const layout = { xaxis, yaxis: { range: [0, top] }, hovermode: "x unified", uirevision: 1 };
    const values = curves.map(
      ([arm, name, at]) =>
        `<li class="${arm}"><button data-trace="${arm}">${name} = <b>${Math.abs(at(p)).toFixed(3)}</b></button></li>`,
    );
    return `<div class="panel-card"><h3>${title}</h3>
      <alo-plot role="img" aria-label="${title}" style="display:block;height:15em"
        data-figure='${JSON.stringify({ data, layout })}'></alo-plot>
      <ul class="readings">${values.join("")}</ul></div>`;
  }

  const loss = panel("Loss", 5, [
    ["baseline", "Baseline: −log p", (p) => -Math.log(p)],
    ["alo", "ALO: −log p<sup>γ</sup>", (p) => -gamma * Math.log(p)],
  ]);
  const gradient = panel("Gradient on the right answer’s logit", 1.03, [
    ["baseline", "Baseline: 1 − p", (p) => 1 - p],
    ["alo", "ALO: γ(1 − p)", (p) => gamma * (1 - p)],
    ["reference", "Dashed, as the paper’s Eq. 19 has it: 1 − p<sup>γ</sup>", (p) => 1 - p ** gamma],
  ]);
  return `<div class="panels">${loss}${gradient}</div>`;
}
