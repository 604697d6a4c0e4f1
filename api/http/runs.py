"""Runs."""

from fastapi import APIRouter

router = APIRouter()
