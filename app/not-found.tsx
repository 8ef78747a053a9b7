import type { ReactNode } from "react";
import { Missing } from "@/components/frame/failures";

export default function NotFound(): ReactNode {
  return <Missing />;
}
