// A native range input over a list of stops. Streamlit calls this again whenever `data` changes.
export default function ({ parentElement, data, setStateValue }) {
  const find = (selector) => parentElement.querySelector(selector);
  const input = find("input");

  const show = (value) => {
    const text = value.toLocaleString("en-US", { maximumSignificantDigits: 17 });
    const aside = data.asides[input.stops.indexOf(value)] ?? "";
    find(".value").textContent = text;
    find(".aside").textContent = aside;
    input.setAttribute("aria-valuenow", value);
    input.setAttribute("aria-valuetext", aside ? `${text}, ${aside}` : text);
    input.style.setProperty("--filled", input.value / input.max);
  };
  const chosen = () => input.stops[input.valueAsNumber];
  // The revision makes a report new to Streamlit when a value is chosen again after a reset.
  const report = () => setStateValue("choice", { value: chosen(), revision: data.revision });

  // The thumb is the user's: a late answer from the server must not pull it back.
  // It follows the server only when the value was set from elsewhere.
  if (input.revision === data.revision) return;
  input.revision = data.revision;
  input.stops = data.stops;
  input.max = data.stops.length - 1;
  input.value = data.stops.indexOf(data.value);
  input.setAttribute("aria-label", data.label);
  input.setAttribute("aria-valuemin", data.stops[0]);
  input.setAttribute("aria-valuemax", data.stops.at(-1));
  find("label").textContent = data.label;
  find("button").setAttribute("aria-label", `Help for ${data.label}`);
  find("#help").textContent = data.help;
  show(data.value);

  input.oninput = () => show(chosen());
  input.onchange = report;
  find("button").onkeydown = (event) => event.key === "Escape" && event.target.blur();
}
