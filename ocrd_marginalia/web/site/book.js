// The book's data, and the filters over it.
"use strict";

// The editor replaces `page`, and adds to `views` and the hooks in page.js.
const book = {
  title: "",
  pages: [],
  unread: [],
  skipped: [],
  page: (key) => load(`pages/${key}.js`),
  entry: (key) => book.pages.find((page) => page.key === key),
};

const FILTERS = {
  "": { name: "All pages", page: () => true, line: () => true },
  handwritten: {
    name: "Handwritten notes",
    page: (page) => page.handwritten,
    line: (text) => text.kind === "handwritten",
  },
  notes: { name: "All notes", page: (page) => page.notes, line: (text) => text.kind },
  marks: { name: "Pen marks", page: (page) => page.marks, line: (text, row) => text.marked.includes(row) },
  annotated: {
    name: "Notes or marks",
    page: (page) => page.notes || page.marks,
    line: (text, row) => text.kind || text.marked.includes(row),
  },
};

// A file on disk cannot be fetched, but it can run as a script that calls this.
function receive(data) {
  document.currentScript.received = data;
}

function load(file) {
  return new Promise((resolve, reject) => {
    function end() {
      script.remove();
      if (script.received) resolve(script.received);
      else reject(new Error(`The file ${file} could not be loaded.`));
    }
    const script = html("script", { src: file, onload: end, onerror: end });
    document.head.append(script);
  });
}
