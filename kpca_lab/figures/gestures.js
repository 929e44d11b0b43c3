// Fingers and the mouse on a plot. A swipe scrolls the page, and a trace of handles can be dragged.
//
// The window gets a "kpca-lab-handle" event with `x`, `y` and the handle's `index`, which is -1 for a tap
// beside them all. `tapped` says that nothing was dragged.
{
  const REACH = 22; // Pixels from a handle within which it is held.
  const SLACK = 4; // A pointer that moves less has only tapped.
  const TWICE = 500; // Milliseconds within which a second tap is part of a double click.
  let [held, lastTap] = [null, -Infinity];

  const hold = ({ target, clientX, clientY }) => {
    const chart = target.closest?.(".draglayer")?.closest(".js-plotly-plot");
    const trace = chart?.data.at(-1);
    if (!/handles$/.test(trace?.meta)) return null;
    const { xaxis, yaxis } = chart._fullLayout;
    const { left, top } = chart.querySelector(".nsewdrag").getBoundingClientRect();
    const distances = trace.x.map((x, i) => Math.hypot(left + xaxis.d2p(x) - clientX, top + yaxis.d2p(trace.y[i]) - clientY));
    const index = Math.min(...distances) < REACH ? distances.indexOf(Math.min(...distances)) : -1;
    const node = chart.querySelectorAll(".scatterlayer > .trace:last-child .point")[index];
    const within = (pixel, axis) => Math.min(Math.max(pixel, 0), axis._length);
    const place = (event) => [
      within(event.clientX - left, xaxis),
      trace.meta === "handles" || index < 0 ? within(event.clientY - top, yaxis) : yaxis.d2p(trace.y[index]),
    ];
    return { index, node, place, xaxis, yaxis, clientX, clientY, tapped: true };
  };
  const on = (type, listener) => addEventListener(type, listener, { capture: true, passive: false });

  on("pointerdown", (event) => (held = event.button ? null : hold(event)));
  on("pointercancel", () => (held = null));
  on("pointermove", (event) => {
    if (!held || Math.hypot(event.clientX - held.clientX, event.clientY - held.clientY) < SLACK) return;
    held.tapped = false;
    held.node?.setAttribute("transform", `translate(${held.place(event)})`);
  });
  on("pointerup", (event) => {
    const isRepeat = held?.tapped && event.timeStamp - lastTap < TWICE;
    if (held?.tapped) lastTap = event.timeStamp;
    if (held && !isRepeat && (held.tapped || held.index >= 0)) {
      const [{ index, tapped, xaxis, yaxis }, [x, y]] = [held, held.place(event)];
      dispatchEvent(new CustomEvent("kpca-lab-handle", { detail: { index, tapped, x: xaxis.p2d(x), y: yaxis.p2d(y) } }));
    }
    held = null;
  });
  // Plotly would take a touch for the start of a zoom. A tap still reaches it, as the mouse's events.
  on("touchstart", (event) => {
    if (event.target.closest?.(".draglayer")) event.stopPropagation();
    if (held?.index >= 0) event.preventDefault();
  });
}

