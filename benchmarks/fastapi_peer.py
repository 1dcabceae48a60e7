"""A scikit-learn pipeline behind FastAPI, with bayesift's route. uvicorn imports this."""

import os

import joblib
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
pipeline = joblib.load(os.environ["PEER_PIPELINE"])


class Question(BaseModel):
    texts: list[str]


# `async` spares the peer a hop to a thread for each request, so it is at its fastest.
@app.post("/v1/predict")
async def predict(question: Question) -> dict[str, list[dict[str, str | float]]]:
    answers = [
        {"prediction": str(pipeline.classes_[row.argmax()]), "confidence": float(row.max())}
        for row in pipeline.predict_proba(question.texts)
    ]
    return {"predictions": answers}  # type: ignore[dict-item]
