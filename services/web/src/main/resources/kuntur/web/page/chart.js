// <pool-chart>, which draws an ECharts option. The library is large, so no page waits for it.

export const getThemeColor = (name) =>
  getComputedStyle(document.body)
    .getPropertyValue("--" + name)
    .trim();

/** The tooltip is drawn on the canvas, so that no name is interpreted as markup. */
export const createTooltip = (overrides) => ({
  renderMode: "richText",
  backgroundColor: getThemeColor("card"),
  borderColor: getThemeColor("line"),
  textStyle: { color: getThemeColor("text") },
  confine: true,
  ...overrides,
});

class PoolChart extends HTMLElement {
  #chart;
  #option;
  #resizeObserver = new ResizeObserver(() => this.#chart?.resize());

  async connectedCallback() {
    const echarts = await import("/lib/echarts.js");
    if (this.isConnected && !this.#chart) {
      this.#chart = echarts.init(this);
      this.#chart.on("click", ({ data }) => data?.link && (location.hash = data.link));
      this.#resizeObserver.observe(this);
      this.#chart.setOption(this.#option);
    }
  }

  disconnectedCallback() {
    this.#resizeObserver.disconnect();
    this.#chart?.dispose();
    this.#chart = undefined;
  }

  set option(option) {
    this.#option = { animation: false, ...option };
    this.#chart?.setOption(this.#option);
  }
}

customElements.define("pool-chart", PoolChart);
