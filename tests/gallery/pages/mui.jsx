import { Accordion, AccordionDetails, AccordionSummary, Card, Stack, Switch, Tab, Tabs, Typography } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { faq, plans, tabs, vessels } from "./content.json";
import { app, title } from "./shared";

const columns = Object.keys(vessels[0]).map((field) => ({ field, headerName: title(field), width: 180 }));
const rows = vessels.slice(0, 230);

function Page() {
  const [tab, setTab] = useState(0);
  const [open, setOpen] = useState(null);
  const [isYearly, setYearly] = useState(false);
  return (
    <>
      <Tabs value={tab} onChange={(_, value) => setTab(value)}>{tabs.map((it) => <Tab key={it.label} label={it.label} />)}</Tabs>
      <Typography>{tabs[tab].text}</Typography>
      {faq.map(({ question, answer }) => (
        <Accordion key={question} expanded={open === question} onChange={(_, opens) => setOpen(opens ? question : null)} slotProps={{ transition: { unmountOnExit: true } }}>
          <AccordionSummary>{question}</AccordionSummary>
          <AccordionDetails>{answer}</AccordionDetails>
        </Accordion>
      ))}
      <Stack direction="row"><Typography>Monthly</Typography><Switch checked={isYearly} onChange={() => setYearly(!isYearly)} /><Typography>Yearly</Typography></Stack>
      <Stack direction="row" spacing={2}>
        {plans.map((it) => <Card key={it.name}><h3>{it.name}</h3><Typography>{it.about}</Typography><Typography variant="h4">£{isYearly ? it.yearly : it.monthly}</Typography></Card>)}
      </Stack>
      <div style={{ height: 600 }}><DataGrid columns={columns} rows={rows} getRowId={(row) => row.name} /></div>
    </>
  );
}
createRoot(app).render(<Page />);
