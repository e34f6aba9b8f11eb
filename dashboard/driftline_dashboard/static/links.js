// Follows the dashboard's own links without a reload, which would end the viewer's session.
// Streamlit draws the page again when the history changes.
if (!window.driftlineLinks) {
  window.driftlineLinks = true;

  const toTop = () => document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);

  const reveal = (id, tries) => {
    const target = document.getElementById(id);
    if (target) {
      document.querySelector(".message.sought")?.classList.remove("sought");
      target.classList.add("sought");
      target.scrollIntoView({ block: "center" });
    } else if (tries) {
      setTimeout(() => reveal(id, tries - 1), 100);
    }
  };

  document.addEventListener("click", (event) => {
    if (event.target.closest('[data-testid="stPageLink"]')) toTop();
    const link = event.target.closest("a.go");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const jump = link.dataset.jump;
    if (!jump || !document.getElementById(jump)) {
      history.pushState({}, "", link.href);
      window.dispatchEvent(new PopStateEvent("popstate"));
      toTop();
    }
    if (jump) reveal(jump, 100);
  });
}
