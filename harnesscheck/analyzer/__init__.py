"""Lower, link, flow and graph: the questions that rules ask."""
