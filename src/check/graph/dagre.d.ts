// The package's own types import without file extensions, which NodeNext can't follow.
declare module '@dagrejs/dagre' {
  export interface Point {
    x: number;
    y: number;
  }

  /** What `layout` leaves on the graph, its nodes and its edges. */
  interface Laid extends Partial<Point> {
    width?: number;
    height?: number;
    points?: Point[];
  }

  export class Graph {
    constructor(options: { multigraph: boolean });
    setGraph(options: Record<string, number>): void;
    setNode(id: string, size: Laid): void;
    setEdge(
      from: string,
      to: string,
      edge: Laid & { labelpos: 'c'; weight: number },
      name: string,
    ): void;
    graph(): Laid;
    node(id: string): Laid;
    edge(from: string, to: string, name: string): Laid;
  }

  export function layout(graph: Graph): void;
}
