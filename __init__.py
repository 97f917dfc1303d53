"""The overdue-invoice review as an explicit, replayable LangGraph graph."""
