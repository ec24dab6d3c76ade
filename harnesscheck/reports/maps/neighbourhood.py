"""The part of the graph around one node."""

from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.graph import Graph
from harnesscheck.types.suggestions import did_you_mean


def neighbourhood(graph: Graph, centre: str, depth: int) -> Graph:
    """What the centre contains is part of it: the readers of a file's fields are next to the file."""
    import networkx

    ids = [node.id for node in graph.nodes]
    if centre not in ids:
        hint = did_you_mean(centre, ids) or " Leave the node out to list them all."
        raise HarnesscheckError(f"the graph has no node `{centre}`.{hint}")
    parts = {edge.target for edge in graph.edges if edge.relation == "contains" and edge.source == centre}
    network: networkx.Graph[str] = networkx.Graph((edge.source, edge.target) for edge in graph.edges)
    network.add_node(centre)
    steps = networkx.multi_source_dijkstra_path_length(network, {centre, *parts}, cutoff=depth)
    edges = [edge for edge in graph.edges if min(steps.get(edge.source, depth), steps.get(edge.target, depth)) < depth]
    return Graph(tuple(node for node in graph.nodes if node.id in steps), tuple(edges), graph.unmapped)
