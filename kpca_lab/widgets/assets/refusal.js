// The refusal stands just above this script's place. On a phone the sidebar would cover it, so that closes.
requestAnimationFrame(() => {
  const box = document.querySelector('[class*="st-key-refusal"]')?.parentElement.previousElementSibling;
  if (matchMedia("(max-width: 768px)").matches) {
    document.querySelector('[data-testid="stSidebar"][aria-expanded="true"] [data-testid="stSidebarCollapseButton"] button')?.click();
  }
  box?.scrollIntoView({ block: "center" });
});
