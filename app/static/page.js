// The few things that only the browser can do. Callbacks reach them through `window.aloLab`.
(() => {
  const visible = (element) => element?.offsetParent != null;

  window.aloLab = {
    openTab: () => [...document.querySelectorAll(".main-tab")].find(visible)?.id.slice(4) ?? "",

    async copyLink(query) {
      const link = `${location.origin}${location.pathname}?${query}`;
      history.replaceState(null, "", link);
      const button = document.getElementById("copy-link");
      try {
        await navigator.clipboard.writeText(link);
        button.dataset.copied = "";
        setTimeout(() => delete button.dataset.copied, 2000);
      } catch {
        // Browsers keep the clipboard from pages served over plain HTTP, as in a classroom.
        window.prompt("Copy this link:", link);
      }
    },

    save({ name, type, base64 }) {
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      const href = URL.createObjectURL(new Blob([bytes], { type }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    },

    showComparison() {
      if (["passages", "photos"].includes(this.openTab())) window.scrollTo({ top: 0 });
    },

    showTab(key) {
      document.querySelector(`#tabs [role="tab"][data-tab-id="${key}"]`).click();
      window.scrollTo({ top: 0 });
    },

    switchShade() {
      document.body.classList.toggle("dark");
    },
  };

  // A photo that is pasted or dropped anywhere on its tab goes through the upload button.
  function takePhoto(event, files) {
    const button = document.getElementById("photo-upload");
    if (!visible(button) || !files?.length) return;
    event.preventDefault();
    const first = new DataTransfer();
    first.items.add(files[0]);
    const input = button.parentElement.querySelector("input[type=file]");
    input.files = first.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  document.addEventListener("paste", (event) => takePhoto(event, event.clipboardData?.files));
  document.addEventListener("drop", (event) => takePhoto(event, event.dataTransfer?.files));
  document.addEventListener("dragover", (event) => {
    if (window.aloLab.openTab() === "photos") event.preventDefault();
  });
})();
