import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Virtuoso } from "react-virtuoso";
import { notices } from "./content.json";
import { app, later } from "./shared";

function Feed() {
  const [count, setCount] = useState(40);
  const item = (index, it) => <article style={{ padding: 10 + 15 * (index % 5) }}><h3>{it.title}</h3><p>{it.text}</p></article>;
  return <Virtuoso useWindowScroll data={notices.slice(0, count)} endReached={() => later(count + 40).then(setCount)} itemContent={item} />;
}
createRoot(app).render(<Feed />);
