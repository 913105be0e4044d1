"""Fits the models that hopmap ships, on simulated data alone: python -m training --help"""
