"""A small FastAPI application. It takes its port as an argument."""

import itertools
import sys

import uvicorn
from fastapi import FastAPI, HTTPException, UploadFile
from pydantic import BaseModel


class BookCreate(BaseModel):
    title: str
    pages: int = 100
    note: str | None = None


class BookUpdate(BaseModel):
    title: str | None = None
    pages: int | None = None
    note: str | None = None


class Book(BookCreate):
    id: int
    cover: str | None = None


app = FastAPI()
books = {}
ids = itertools.count(1)


def find(book_id):
    if book_id not in books:
        raise HTTPException(status_code=404, detail="Book not found")
    return books[book_id]


@app.post("/books/", status_code=201)
def create_book(book: BookCreate) -> Book:
    made = Book(id=next(ids), **book.model_dump())
    books[made.id] = made
    return made


@app.get("/books/")
def read_books(skip: int = 0, limit: int = 10) -> list[Book]:
    return list(books.values())[skip : skip + limit]


@app.get("/books/{book_id}")
def read_book(book_id: int) -> Book:
    return find(book_id)


@app.patch("/books/{book_id}")
def update_book(book_id: int, change: BookUpdate) -> Book:
    changed = find(book_id).model_copy(update=change.model_dump(exclude_unset=True))
    books[book_id] = changed
    return changed


@app.delete("/books/{book_id}", status_code=204)
def delete_book(book_id: int):
    del books[find(book_id).id]


@app.post("/books/{book_id}/cover")
async def upload_cover(book_id: int, file: UploadFile) -> Book:
    find(book_id).cover = f"{file.filename} {(await file.read()).hex()}"
    return find(book_id)


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
