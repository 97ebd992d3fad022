import DataTable from "datatables.net-dt";
import "datatables.net-dt/css/dataTables.dataTables.css";

new DataTable("#register", { order: [] });
