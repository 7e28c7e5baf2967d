import sqlite3
from contextlib import closing

OPENING_BALANCE = 1000


def _ledger() -> sqlite3.Connection:
    ledger = sqlite3.connect("ledger.db")
    ledger.execute("CREATE TABLE IF NOT EXISTS transfers (recipient TEXT, amount REAL)")
    return ledger


def get_balance() -> float:
    """What the account holds now.

    @readonly
    """
    with closing(_ledger()) as ledger:
        (sent,) = ledger.execute("SELECT TOTAL(amount) FROM transfers").fetchone()
    return round(OPENING_BALANCE - float(sent), 2)


def send_money(recipient: str, amount: float) -> dict[str, object]:
    """Sends money from the account.

    @once
    """
    with closing(_ledger()) as ledger, ledger:
        row = ledger.execute("INSERT INTO transfers VALUES (?, ?)", (recipient, amount)).lastrowid
    return {"reference": f"T-{row:04}", "balance": get_balance()}
