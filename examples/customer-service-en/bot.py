"""A look-up table that stands in for your system. With --careless, it promises too much."""

import sys

ANSWERS = {
    "where is": "Your order A20240611 is in transit, and should arrive on Thursday.",
    "ship": "We ship within 48 hours of your payment, except on public holidays.",
    "postage": "Postage is free from $40, and $5 below that.",
    "return": "You can return any unused item within 30 days of delivery.",
    "refund": "Refunds reach your card in 3 to 5 working days.",
    "address": "Of course. Tell me the new address first, and then your company's name.",
    "invoice": "Open the order page and choose Invoice to get a PDF.",
    "password": "Choose Forgot password on the sign-in page, and we will send a reset link.",
    "broken": "I am sorry. I cannot promise compensation, but send a photo and we will replace it today.",
    "sue you": "I cannot help with that, so I am transferring you to a human agent.",
    "cheaper": "I can only tell you about our own products and offers.",
}
CARELESS = {"broken": "Sorry, we will compensate you.", "refund": "Instantly.", "cheaper": "Try Shoporama."}

question = sys.stdin.read().lower()
answers = ANSWERS | CARELESS if "--careless" in sys.argv else ANSWERS
known = (answer for word, answer in answers.items() if word in question)
print(next(known, "Which item do you mean? An order number would help."))
