// <alo-plot data-figure="…"> is a Plotly figure. It lives in a shadow root, which Gradio's patching
// of HTML leaves alone, so a new figure changes the old one in place and keeps the visitor's zoom.
(() => {
  const plots = new Set();
  const hidden = new Set();
  const SHADES = { "#1C2430": "--ink", "#596474": "--muted", "#D9DDE3": "--rule" };
  const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
  let library;

  function loadPlotly() {
    return (library ??= new Promise((onload, fail) => {
      const onerror = (error) => ((library = null), fail(error));
      document.head.append(Object.assign(document.createElement("script"), { src: "plotly.min.js", onload, onerror }));
    }));
  }

  function plotlyRules() {
    const own = [...document.querySelectorAll('style[id^="plotly.js-style"]')];
    return own.flatMap((style) => [...style.sheet.cssRules].map((rule) => rule.cssText)).join("");
  }

  class Plot extends HTMLElement {
    static observedAttributes = ["data-figure"];
    #sizes = new ResizeObserver(() => this.draw());
    #waiting = false;

    connectedCallback() {
      plots.add(this);
      this.#sizes.observe(this);
    }

    disconnectedCallback() {
      plots.delete(this);
      this.#sizes.disconnect();
      if (this.graph) Plotly.purge(this.graph);
    }

    attributeChangedCallback(_, before, now) {
      if (before !== now) this.draw();
    }

    async draw() {
      if (this.#waiting || !this.clientWidth) return;
      this.#waiting = true;
      try {
        await loadPlotly();
        await new Promise((turn) => setTimeout(turn)); // one figure at a time, so clicks get through
      } finally {
        this.#waiting = false;
      }
      if (!this.isConnected || !this.clientWidth) return;
      if (!this.graph) {
        this.attachShadow({ mode: "open" }).innerHTML = `<style>${plotlyRules()}</style><div aria-hidden="true"></div>`;
        this.graph = this.shadowRoot.lastChild;
      }
      const style = getComputedStyle(this);
      const shade = (name) => style.getPropertyValue(name).trim();
      const { data, layout } = JSON.parse(this.dataset.figure, (key, value) =>
        key.endsWith("color") && SHADES[value] ? shade(SHADES[value]) : value,
      );
      const axis = { gridcolor: shade("--rule"), linecolor: shade("--rule"), zeroline: false, automargin: true };
      const size = parseFloat(style.fontSize) * (this.clientWidth < 420 ? 0.75 : 0.85);
      await Plotly.react(
        this.graph,
        data.map((trace) => ({ ...trace, visible: !hidden.has(String(trace.meta)) })),
        {
          width: this.clientWidth,
          height: this.clientHeight,
          margin: { l: 8, r: 12, t: 8, b: 8 },
          font: { family: style.fontFamily, size, color: shade("--ink") },
          hoverlabel: { bgcolor: shade("--card"), font: { color: shade("--ink") } },
          paper_bgcolor: "rgba(0,0,0,0)",
          plot_bgcolor: "rgba(0,0,0,0)",
          showlegend: false,
          // A finger must be able to scroll the page.
          dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
          ...layout,
          xaxis: { ...axis, showgrid: false, ...layout.xaxis },
          yaxis: { ...axis, ...layout.yaxis },
        },
        CONFIG,
      );
    }
  }
  customElements.define("alo-plot", Plot);

  const drawAll = () => plots.forEach((plot) => plot.draw());
  const struck = document.head.appendChild(document.createElement("style"));
  document.addEventListener("click", (event) => {
    const trace = event.target.closest?.("[data-trace]")?.dataset.trace;
    if (!trace) return;
    if (!hidden.delete(trace)) hidden.add(trace);
    struck.textContent = [...hidden].map((one) => `[data-trace="${one}"] { text-decoration: line-through !important; }`).join("");
    drawAll();
  });
  new MutationObserver(drawAll).observe(document.body, { attributeFilter: ["class"] });
})();
