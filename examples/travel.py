"""A travel helper that asks for what you left out, and carries on in the next turn.

    python examples/travel.py
    > Find me a flight to Lisbon, and what will the weather be?

The timetable and the forecasts are invented. Put calls to real services in their place.
"""

from contextlib import suppress

from memoranda import Assistant, tool

FLIGHTS = {
    ("berlin", "lisbon"): ["XY101 leaves at 07:15 and costs 120 EUR", "XY105 leaves at 18:40 and costs 89 EUR"],
    ("paris", "lisbon"): ["XY220 leaves at 09:30 and costs 74 EUR"],
}
FORECASTS = {"berlin": "4 °C, sleet", "lisbon": "17 °C, sunny", "paris": "8 °C, rain"}


@tool
def find_flights(origin: str, destination: str) -> list[str]:
    """List the daily flights between two cities.

    Args:
        origin: The city that the user leaves from. Ask if they haven't said.
        destination: The city that they fly to.
    """
    return FLIGHTS.get((origin.lower(), destination.lower()), [])


@tool
def get_weather(city: str) -> str:
    """Get tomorrow's forecast for a city."""
    return FORECASTS.get(city.lower(), f"There is no forecast for {city}.")


def main() -> None:
    with Assistant(tools=[find_flights, get_weather], project="travel") as assistant, suppress(EOFError):
        while question := input("> ").strip():
            print(assistant.ask(question).answer)


if __name__ == "__main__":
    main()
