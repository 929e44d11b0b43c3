// Every page keeps its view in the address, so the link is the address, with its base path and embed options.
export default function ({ parentElement, data, setStateValue }) {
  follow(data, setStateValue);
  const find = (selector) => parentElement.querySelector(selector);
  const [receipt, field, glossary] = ["#receipt", "input", "dialog"].map(find);

  // Plain http has no navigator.clipboard, and an iframe may be denied it. The older command works in both.
  const copy = async () => {
    if (document.execCommand("copy")) return true;
    try {
      await navigator.clipboard.writeText(field.value);
      return true;
    } catch {
      return false;
    }
  };

  find("#copy").onclick = async () => {
    clearTimeout(receipt.timer);
    field.value = location.href;
    find("#outcome").textContent = find("#caveat").textContent = "";
    receipt.togglePopover(true);
    field.focus();
    field.select();
    const copied = await copy();
    find("#outcome").textContent = copied ? "Link copied." : "The browser would not copy. Copy the link below.";
    find("#caveat").textContent = data.caveat;
    if (!copied) return;
    find("#copy").focus();
    if (!data.caveat) receipt.timer = setTimeout(() => receipt.togglePopover(false), 4000);
  };

  find("#define").onclick = () => glossary.showModal();
  glossary.onclick = (event) => event.target === glossary && glossary.close(); // A click on the backdrop.
}
