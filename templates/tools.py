ORDERS = {1001: "on its way", 1002: "being packed"}


def find_order(number: int) -> dict[str, str]:
    """Finds an order by its number.

    @readonly
    """
    if number not in ORDERS:
        raise LookupError(f"There is no order {number}.")
    return {"status": ORDERS[number]}
