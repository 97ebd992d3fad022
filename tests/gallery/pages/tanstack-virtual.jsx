import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { createRoot } from "react-dom/client";
import { notices } from "./content.json";
import { app } from "./shared";

function List() {
  const pane = useRef(null);
  const list = useVirtualizer({ count: notices.length, getScrollElement: () => pane.current, estimateSize: () => 45 });
  const row = ({ index, key, start }) => (
    <div key={key} data-index={index} ref={list.measureElement} style={{ position: "absolute", top: 0, padding: 4 + 6 * (index % 4), transform: `translateY(${start}px)` }}>
      <b>{notices[index].title}</b><div>{notices[index].text}</div>
    </div>
  );
  return <div ref={pane} style={{ height: 500, overflow: "auto" }}><div style={{ height: list.getTotalSize(), position: "relative" }}>{list.getVirtualItems().map(row)}</div></div>;
}
createRoot(app).render(<List />);
