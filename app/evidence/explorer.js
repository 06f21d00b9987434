(typedP, typedGamma) => {
  // A number that is still being typed may be anything.
  const [p, gamma] = [typedP, typedGamma].map((one) => Math.min(Math.max(+one || 0, 0.01), 1));

  function panel(title, ticks, curves) {
    const x = (value) => 44 + 340 * value;
    const y = (value) => 200 - (160 * value) / ticks.at(-1);
    const every = Array.from({ length: 199 }, (_, step) => 0.01 + step / 200);
    const grid = ticks.map(
      (tick) => `<path class="grid" d="M${x(0)} ${y(tick)}H${x(1)}"/>
        <text x="${x(0) - 8}" y="${y(tick) + 4}" text-anchor="end">${tick}</text>`,
    );
    const across = [0, 0.25, 0.5, 0.75, 1].map(
      (tick) => `<text x="${x(tick)}" y="218" text-anchor="middle">${tick}</text>`,
    );
    const lines = curves.map(
      ([arm, , at]) => `<g class="${arm}">
        <polyline points="${every.map((one) => `${x(one)},${y(at(one))}`).join(" ")}"/>
        <circle cx="${x(p)}" cy="${y(at(p))}" r="5"/></g>`,
    );
    const values = curves.map(
      ([arm, name, at]) => `<li class="${arm}">${name} = <b>${Math.abs(at(p)).toFixed(3)}</b></li>`,
    );
    return `<div class="panel-card"><svg viewBox="0 0 403 242" role="img" aria-label="${title}">
      <text class="title" y="18">${title}</text>${grid.join("")}${across.join("")}
      <text x="${x(0.5)}" y="236" text-anchor="middle">p, the right answer’s probability</text>
      <path class="grid" d="M${x(p)} 40V200"/>${lines.join("")}</svg>
      <ul class="readings">${values.join("")}</ul></div>`;
  }

  const loss = panel("Loss", [0, 1, 2, 3, 4, 5], [
    ["baseline", "Baseline: −log p", (p) => -Math.log(p)],
    ["alo", "ALO: −log p<sup>γ</sup>", (p) => -gamma * Math.log(p)],
  ]);
  const gradient = panel("Gradient on the right answer’s logit", [0, 0.5, 1], [
    ["baseline", "Baseline: 1 − p", (p) => 1 - p],
    ["alo", "ALO: γ(1 − p)", (p) => gamma * (1 - p)],
    ["reference", "Dashed, as the paper’s Eq. 19 has it: 1 − p<sup>γ</sup>", (p) => 1 - p ** gamma],
  ]);
  return `<div class="panels">${loss}${gradient}</div>`;
}
